// The cell rule, for every kernel on every platform. cell.py is its twin.
//
// Cell i, j stands for the first i symbols of word a and the first j of word b.
//
//   paired = max(best[i-1, j-1] + match,
//                best[i-1, j-2] + split, best[i-2, j-1] + merge     if EXPANSIONS
//                0)                                                 if LOCAL
//   right  = max(max(paired, down)[i, j-1] + open, right[i, j-1] + extend)    a gap in row one
//   down   = max(max(paired, right)[i-1, j] + open, down[i-1, j] + extend)    a gap in row two
//   best   = max(paired, right, down)
//
// A gap never opens right after one in its own row, so this is exact even where opening is cheaper
// than extending. The border (i = 0 or j = 0) is zero in every mode; recurrence.py says why.
#include "lanes.h"

// What a cell hands to its neighbour on one side: to the right, or below.
typedef struct {
    Lanes open;  // its best score that does not end in a gap in that direction; if not AFFINE, its best
#if AFFINE
    Lanes gap;  // its best score that does
#endif
#if EXPANSIONS
    Lanes begun;  // the score with which an expansion would start in it
#endif
} Edge;

typedef struct {
    Lanes match;
    Lanes right_open, right_extend, down_open, down_extend;
    Lanes halfway;       // this cell's share of any expansion that it is part of
    Lanes split, merge;  // the rest of an expansion that ends here, beside its two shares
#if GOLD
    int match_note, split_note, merge_note, right_note, down_note, start_note;
#endif
} Costs;

// With GOLD, a score notes the kind of its last column in its low bits, as model/population.py describes.
#if GOLD
#define NOTED(score, kind) (((score) & ~KIND_MASK) | cost.kind##_note)
#else
#define NOTED(score, kind) (score)
#endif

// `floor` is a score low enough never to be chosen.
INLINE Edge border_edge(int floor) {
    Edge edge;
    edge.open = splat(0);
#if AFFINE
    edge.gap = splat(floor);
#endif
#if EXPANSIONS
    edge.begun = splat(floor);
#endif
    return edge;
}

// The best score of the cell that an edge came from.
INLINE Lanes best_of(Edge edge) {
#if AFFINE
    return larger(edge.open, edge.gap);
#else
    return edge.open;
#endif
}

INLINE Lanes extended(Lanes score, Lanes cost) { return EXTENSION_COSTS ? add(score, cost) : score; }

// Fills a cell. `left`, `up` and `diagonal` come in as this cell's neighbours. They go out as the
// next cell's `left`, the lower cell's `up` and the next cell's `diagonal`. With PATHS, which needs
// a WIDTH of 1, it returns the move byte that paths.py describes.
INLINE int fill_cell(Costs cost, Edge *left, Edge *up, Lanes *diagonal) {
    const Lanes corner = *diagonal, matched = NOTED(add(corner, cost.match), match);
    Lanes paired = matched;
#if EXPANSIONS
    const Lanes split = NOTED(add(left->begun, cost.split), split), up_begun = up->begun;
    const Lanes expanded = GOLD ? larger(NOTED(add(up_begun, cost.merge), merge), split)
                                : add_larger(up_begun, cost.merge, split);
    paired = add_larger(expanded, cost.halfway, matched);
    left->begun = up->begun = add(corner, cost.halfway);
#endif
#if LOCAL
    paired = larger(paired, NOTED(splat(0), start));
#endif
    *diagonal = best_of(*up);

    int move = 0;
#if AFFINE
    const Lanes right_longer = extended(left->gap, cost.right_extend);
    const Lanes down_longer = extended(up->gap, cost.down_extend);
    const Lanes right = NOTED(add_larger(left->open, cost.right_open, right_longer), right);
    const Lanes down = NOTED(add_larger(up->open, cost.down_open, down_longer), down);
#if PATHS
    move |= right > right_longer ? RIGHT_OPENS : 0;
    move |= right == left->open + cost.right_open ? RIGHT_MAY_OPEN : 0;
    move |= down == up->open + cost.down_open ? DOWN_MAY_OPEN : 0;
#endif
    // Where a match is the only way to pair, a GPU takes its sum and a maximum in one instruction.
    const bool only_match = !(EXPANSIONS || LOCAL || GOLD);
    left->open = only_match ? add_larger(corner, cost.match, down) : larger(paired, down);
    left->gap = right;
    up->open = only_match ? add_larger(corner, cost.match, right) : larger(paired, right);
    up->gap = down;
#else
    const Lanes right = NOTED(extended(left->open, cost.right_extend), right);
    const Lanes down = NOTED(extended(up->open, cost.down_extend), down);
    left->open = up->open = larger(larger(paired, down), right);
#endif

#if PATHS
    move |= paired >= right ? PAIRED_OVER_RIGHT : 0;
    move |= paired >= down ? PAIRED_OVER_DOWN : 0;
    move |= right >= down ? RIGHT_OVER_DOWN : 0;
    move |= LOCAL && paired == 0 ? STOP : 0;
#if EXPANSIONS
    // This compares the operands, because NVRTC 12.6 to 13.3 miscompiles `paired == matched` in
    // local mode for sm_90 and sm_100.
    const int merge = up_begun + cost.merge;
    move |= matched >= expanded + cost.halfway ? MATCH : split >= merge ? SPLIT : MERGE;
#endif
#endif
    return move;
}
