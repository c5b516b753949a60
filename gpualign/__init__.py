"""Exact ALINE and SCA alignment of words in phonetic transcription, batched for CPUs and GPUs."""

from gpualign.alignment import Alignment
from gpualign.encoding import EncodedWords
from gpualign.errors import BackendError, GpualignError, InputError, InputNotice, TooLargeError
from gpualign.evaluation import Evaluation, evaluate
from gpualign.formats.reading import read_alignments, read_pairs, read_wordlist, read_words
from gpualign.languages import LanguageDistances, language_distances
from gpualign.matrices import cdist, paired, pdist
from gpualign.matrix_file import save_matrix
from gpualign.multiple.sets import align_multiple, align_sets
from gpualign.multiple.word_lists import AlignedWordlist, align_wordlist
from gpualign.neighbours import count_within, nearest, within
from gpualign.one_pair import align
from gpualign.pairs import Alignments, align_pairs
from gpualign.schemes import Scheme, load_scheme
from gpualign.trees import Tree
from gpualign.tuning.candidates import candidates
from gpualign.tuning.judge import Fitness, fitness
from gpualign.tuning.optimize import Tuning, optimize
from gpualign.version import __version__
from gpualign.wordlist import Wordlist
from gpualign.words import encode, segment

__all__ = [
    "AlignedWordlist",
    "Alignment",
    "Alignments",
    "BackendError",
    "EncodedWords",
    "Evaluation",
    "Fitness",
    "GpualignError",
    "InputError",
    "InputNotice",
    "LanguageDistances",
    "Scheme",
    "TooLargeError",
    "Tree",
    "Tuning",
    "Wordlist",
    "__version__",
    "align",
    "align_multiple",
    "align_pairs",
    "align_sets",
    "align_wordlist",
    "candidates",
    "cdist",
    "count_within",
    "encode",
    "evaluate",
    "fitness",
    "language_distances",
    "load_scheme",
    "nearest",
    "optimize",
    "paired",
    "pdist",
    "read_alignments",
    "read_pairs",
    "read_wordlist",
    "read_words",
    "save_matrix",
    "segment",
    "within",
]
