from entitykit.cli import main

main(prog_name="entitykit")
