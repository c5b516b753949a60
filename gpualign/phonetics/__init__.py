"""From a word as the user wrote it to the sounds in it.

`transcripts.transcribe` is the entry. A reader in `readers` cuts the text into tokens, and turns each
token into segments. These words keep one meaning here:

- A piece is the text between two spaces.
- A token is what a reader handles in one step: a piece of segmented text, or what was cut from
  unsegmented text. It usually gives one segment, but `a˥` gives two and a stress mark none.
- A segment is one unit of an alignment, with the user's own spelling.
- A sound is what a segment stands for, however it is spelt.
- A phone is one consonant or vowel. A diphthong or a cluster is one sound of several phones.
"""
