"""`python -m rnastructure_markov` is `rnamarkov`."""

from rnastructure_markov.cli.main import main

if __name__ == "__main__":
    main()
