"""The football-bayes command, as python -m football_bayes."""

from .command import main

main()
