from gpualign.errors import *
from gpualign.alignment import Alignment
from gpualign.schemes import load_scheme
from gpualign.words import *
from gpualign.pairs import *
from gpualign.matrices import *
from gpualign.evaluation import *
