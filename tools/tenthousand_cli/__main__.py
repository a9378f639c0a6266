from tenthousand_cli.main import main

main()
