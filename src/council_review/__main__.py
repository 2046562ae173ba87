from council_review.cli.main import main

main()
