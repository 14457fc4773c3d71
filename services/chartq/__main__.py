from chartq.cli import main

main(prog_name="chartq")
