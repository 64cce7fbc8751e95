from dialectgen.cli.main import main

main()
