"""`python -m dileo`, for where pip's scripts are not on the PATH."""

from dileo.cli.main import main

if __name__ == "__main__":
    main(prog_name="dileo")
