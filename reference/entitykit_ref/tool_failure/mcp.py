"""The same verdict for a tool behind a Model Context Protocol server."""

from entitykit_ref.text import trim
from entitykit_ref.tool_failure.values import Json, parse_object
from entitykit_ref.tool_failure.verdict import UNEXPLAINED, Verdict, judge_value


def judge_mcp_result(result: Json) -> Verdict:
    """The verdict on the result of `tools/call`."""
    texts = (trim(item["text"]) for item in result["content"] if item["type"] == "text")
    text = "\n".join(filter(None, texts))
    if not result.get("isError"):
        return judge_value(text or result)
    report = parse_object(text)
    if report is None:
        return Verdict(error=text or UNEXPLAINED)
    return Verdict(report, judge_value({**report, "success": False}).error)
