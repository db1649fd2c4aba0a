from aia_safety.cli import main

main()
