from kb.cli.main import main

main(prog_name="kb")
