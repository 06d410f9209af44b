"""The Python API: every command's job, under the same names.

The jobs import what they need when they are called, so that a program pays only for those it uses.
"""

from workbench.api.building import Building
from workbench.api.evaluating import Evaluating
from workbench.api.extracting import Extracting


class Workbench(Extracting, Evaluating, Building):
    """A workspace: `home`, else WORKBENCH_HOME, else the user's data folder.

    Keywords mean what the flags of the same names do. A user's mistake raises WorkbenchError.
    Notices go to the logger "workbench" as warnings, and what a job has done as information.
    """
