from dagpod_controller.cli.main import main

main()
