from dagpod.runner.start import main

main()
