"""Exact ALINE and SCA alignment of words in phonetic transcription, batched for CPUs and GPUs."""

from gpualign.alignment import Alignment
from gpualign.encoding import EncodedWords
from gpualign.errors import BackendError, GpualignError, InputError, InputNotice, TooLargeError
from gpualign.evaluation import Evaluation, evaluate
from gpualign.formats.reading import read_alignments, read_pairs, read_wordlist, read_words
from gpualign.languages import LanguageDistances, language_distances
from gpualign.matrices import cdist, paired, pdist
from gpualign.matrix_file import save_matrix
from gpualign.neighbours import count_within, nearest, within
from gpualign.pairs import Alignments, align, align_pairs
from gpualign.schemes import Scheme, load_scheme
from gpualign.trees import Tree
from gpualign.version import __version__
from gpualign.wordlist import Wordlist
from gpualign.words import encode, segment
from gpualign.multiple.sets import align_multiple, align_sets
from gpualign.multiple.word_lists import AlignedWordlist, align_wordlist
from gpualign.tuning.candidates import candidates
from gpualign.tuning.judge import Fitness, fitness
from gpualign.tuning.optimize import Tuning, optimize
