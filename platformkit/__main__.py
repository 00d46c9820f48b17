from platformkit.cli import main

main()
