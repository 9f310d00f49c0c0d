from wisecrack.cli.main import main

main()
