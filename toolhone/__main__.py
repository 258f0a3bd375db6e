from toolhone.cli import main

main()
