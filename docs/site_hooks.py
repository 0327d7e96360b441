"""MkDocs hooks: gather the pages from the repository, and link each requirement to its cases."""

import html
import json
import re
from collections import Counter
from pathlib import Path

from mkdocs.structure.files import File

from entitykit.cases import loading
from entitykit.contract import FIXTURES, SCHEMAS, spec
from entitykit.profiles import PROFILES
from entitykit.text import plural

ROOT = Path(__file__).resolve().parents[1]

_MIRRORED = (
    "README.md",
    "docs/*.md",
    "spec/*.md",
    "schemas/**/*.json",
    "fixtures/*/*.json",
    "conformance/examples/*/*.*",
)


def on_files(files, config):
    for path in (path for pattern in _MIRRORED for path in sorted(ROOT.glob(pattern)) if path.is_file()):
        files.append(File.generated(config, path.relative_to(ROOT).as_posix(), abs_src_path=str(path)))
    files.append(File.generated(config, "schemas/index.md", content="\n".join(_schema_index())))
    for profile in PROFILES:
        files.append(File.generated(config, f"cases/{profile}.md", content="\n".join(_case_index(profile))))
    return files


def on_page_markdown(markdown, page, **_):
    profile = page.file.name
    if not page.file.src_uri.startswith("spec/") or profile not in PROFILES:
        return markdown
    counts = Counter(name for case in loading.bundled(profile) for name in case.requirements)

    def link(match):
        name, level = match.groups()
        cases = f"[{plural(counts[name], 'case')}](../cases/{profile}.md#{name}){{ .cases }}"
        schema = f"[schema](../schemas/{profile}/methods.json){{ .cases }}"
        return f"- **{name}**{{ #{name} }} ({level}, {cases}, {schema})"

    return re.sub(r"^- \*\*(\S+)\*\* \((MUST|SHOULD)\)", link, markdown, flags=re.MULTILINE)


def on_post_build(config):
    """Give each requirement its own entry in the search, found by its id, by the id's words, or by its text."""
    path = Path(config.site_dir, "search", "search_index.json")
    index = json.loads(path.read_bytes())
    index["docs"] = [entry for entry in index["docs"] if not entry["location"].startswith("cases/")]
    for profile in PROFILES:
        for name, requirement in spec.requirements(profile).items():
            as_a_name = name.partition("-")[2].lower().replace("-", "_")
            entry = {"location": f"spec/{profile}.html#{name}", "title": f"{name} · {as_a_name}"}
            index["docs"].append(
                entry | {"text": f"<p>{html.escape(requirement.text)}</p>", "boost": 10, "tags": [name]}
            )
    path.write_text(json.dumps(index))


def _schema_index():
    yield "# Schemas\n\nJSON Schema 2020-12. They refer to each other by relative path, and give the same verdicts in"
    yield "Python's jsonschema and in Ajv.\n\n| Schema | Describes |\n|---|---|"
    for path in sorted(SCHEMAS.rglob("*.json"), key=lambda path: (path.parent != SCHEMAS, path)):
        name = path.relative_to(SCHEMAS).as_posix()
        yield f"| [`{name}`]({name}) | {json.loads(path.read_bytes())['title']} |"


def _case_index(profile):
    files = {
        f"{profile}/{case['id']}": path.name
        for path in (FIXTURES / profile).glob("*.json")
        for case in json.loads(path.read_bytes()).get("cases", ())
    }
    yield f"# The cases of `{profile}`\n\n`entitykit explain ID` shows a case's steps."
    for name in spec.requirements(profile):
        yield f"\n## [{name}](../spec/{profile}.md#{name}) {{ #{name} }}\n"
        yield "| Case | Shows that | Rows | Defined in |\n|---|---|--:|---|"
        tables = Counter((case.table, case.title) for case in loading.bundled(profile) if name in case.requirements)
        for (table, title), rows in tables.items():
            source = f"[{files[table]}](../fixtures/{profile}/{files[table]})" if table in files else "the runner"
            yield f"| `{table}` | {html.escape(title, quote=False)} | {rows} | {source} |"
