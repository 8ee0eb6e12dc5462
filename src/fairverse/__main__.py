from fairverse_cli import main

main()
