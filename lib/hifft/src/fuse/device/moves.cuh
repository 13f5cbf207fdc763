// Moves between the values that a thread holds and global memory.
#include "tile.cuh"

namespace hifft {

template <int COUNT> HIFFT_INLINE void clear(value (&x)[COUNT]) {
    HIFFT_UNROLL
    for (int i = 0; i < COUNT; i++)
        x[i] = {};
}

HIFFT_INLINE value *in_global_memory(long long address) {
    return (value *)__cvta_global_to_generic(address);
}

template <bool COLUMNS>
HIFFT_INLINE long long address_in(hifft_reach reach, unsigned line, unsigned position) {
    return reach.address + 8 * (COLUMNS ? (long long)position * reach.stride + line
                                        : (long long)line * reach.stride + position);
}

HIFFT_INLINE bool lies_in(hifft_reach reach, int position) {
    return unsigned(position - reach.start) < unsigned(reach.count);
}

// Gives `work` each held value's number and its place in a reach, which is a constant step from
// the first value's.
template <bool COLUMNS, class At, class Work>
HIFFT_INLINE void each_in_reach(const At &at, const hifft_reach reach, Work work) {
    constexpr unsigned ACROSS = 8 * At::LINE_STEP, ALONG = 8 * At::TOOTH_STEP * SPACING;
    long long first = address_in<COLUMNS>(reach, at.line, at.position_of(0));
    // Otherwise the compiler works it out again under each value's condition.
    HIFFT_HIDE("+l", first);
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        if (at.has(i) && lies_in(reach, at.position_of(i)))
            work(i, *in_global_memory(first +
                                      (long long)reach.stride * (i * (COLUMNS ? ALONG : ACROSS)) +
                                      i * (COLUMNS ? ACROSS : ALONG)));
}

template <bool COLUMNS, class At>
HIFFT_INLINE void load(const At &at, value (&x)[At::COUNT], const hifft_reach *all,
                       hifft_reaches own) {
    _Pragma("unroll 1") for (int index = own.first; index < own.first + own.count; index++)
        each_in_reach<COLUMNS>(at, all[index], [&](int i, value stored) { x[i] = stored; });
}

// Loads each value from the position that `source` gives for it.
template <bool COLUMNS, class At, class Source>
HIFFT_INLINE void gather(const At &at, value (&x)[At::COUNT], const hifft_reach *all,
                         hifft_reaches own, Source source) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++) {
        const int position = source(at.position_of(i));
        int index = own.first;
        while (index < own.first + own.count && !lies_in(all[index], position))
            index++;
        if (at.has(i) && index < own.first + own.count)
            x[i] = *in_global_memory(address_in<COLUMNS>(all[index], at.line_of(i), position));
    }
}

template <bool COLUMNS, class At>
HIFFT_INLINE void store(const At &at, const value (&x)[At::COUNT], const hifft_reach &reach) {
    each_in_reach<COLUMNS>(at, reach, [&](int i, value &stored) { stored = x[i]; });
}

template <class At>
HIFFT_INLINE void erase(const At &at, value (&x)[At::COUNT], const hifft_reach &reach) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        if (lies_in(reach, at.position_of(i)))
            x[i] = {};
}

// ---- Between the two halves of a long line's transform ----
//
// An outer comb lies in one piece in the work area, and the inner combs run across those pieces.

template <class At> HIFFT_INLINE unsigned halfway_index(const At &at) {
    return IS_OUTER ? at.comb * TEETH + at.tooth : at.position_of(0);
}

template <class At> constexpr int HALFWAY_STEP = At::TOOTH_STEP *(IS_OUTER ? 1 : SPACING);

template <class At> HIFFT_INLINE value &halfway(const At &at, value *area, int i) {
    constexpr unsigned SIDE_BY_SIDE = BY_COLUMNS ? HIFFT_STRIP_LINES : 1;
    const unsigned line = at.line;
    value *first = area + (long long)(line - line % SIDE_BY_SIDE) * LENGTH +
                   (halfway_index(at) * SIDE_BY_SIDE + line % SIDE_BY_SIDE);
    return first[i * HALFWAY_STEP<At> * SIDE_BY_SIDE];
}

template <bool INVERSE, class At> HIFFT_INLINE value line_twiddle(const At &at, int i) {
    const value *first = (const value *)at.launch.line_twiddles + halfway_index(at);
    const value w = first[i * HALFWAY_STEP<At>];
    return {w.re, INVERSE ? -w.im : w.im};
}

template <bool INVERSE, class At>
HIFFT_INLINE void give(const At &at, value (&x)[At::COUNT], value *area) {
    HIFFT_UNROLL
    for (int i = 0; IS_OUTER && i < At::COUNT; i++)
        x[i] = x[i] * line_twiddle<INVERSE>(at, i);
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        halfway(at, area, i) = x[i];
}

template <bool INVERSE, class At>
HIFFT_INLINE void take(const At &at, value (&x)[At::COUNT], value *area) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        x[i] =
            IS_OUTER ? halfway(at, area, i) * line_twiddle<INVERSE>(at, i) : halfway(at, area, i);
}

} // namespace hifft
