from fairverse.cli import main

main()
