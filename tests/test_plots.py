import matplotlib.pyplot as plt
import pandas as pd

import utils

NAME = r"$\cash & $"  # an error, if it were read as maths


def test_a_name_with_dollars_stays_text():
    plt.switch_backend("agg")
    table = pd.DataFrame([[0.7, 0.3], [0.3, 0.7]], [NAME, "Oz"], [NAME, "Oz"])
    for plot in (utils.plot_chances, utils.plot_intervals):
        plot(table.rename_axis(index=NAME, columns=NAME))
        plt.plot([], label=NAME)
        utils.decorate(NAME, NAME, NAME)
        plt.gcf().canvas.draw()
        assert NAME in [label.get_text() for label in plt.gca().get_yticklabels()]
        plt.close()
