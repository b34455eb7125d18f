from sift_cli.cli.main import main

main()
