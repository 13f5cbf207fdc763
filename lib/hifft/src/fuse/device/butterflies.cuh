// Forward DFTs of a few values in registers. Every index and factor is known to the compiler.
#define HIFFT_INLINE __device__ __forceinline__
#define HIFFT_UNROLL _Pragma("unroll")

namespace hifft {

struct alignas(8) value {
    float re, im;
};

HIFFT_INLINE value operator+(value a, value b) {
    return {a.re + b.re, a.im + b.im};
}

HIFFT_INLINE value operator-(value a, value b) {
    return {a.re - b.re, a.im - b.im};
}

HIFFT_INLINE value operator*(value a, value b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

HIFFT_INLINE value operator*(value a, float factor) {
    return {a.re * factor, a.im * factor};
}

HIFFT_INLINE value times_minus_i(value a) {
    return {a.im, -a.re};
}

// exp(-2 pi i k / N), by its series.
template <int N> struct roots_of_unity {
    value at[N] = {};
    constexpr roots_of_unity() {
        for (int k = 0; k < N; k++) {
            const double angle = 6.283185307179586 * (2 * k < N ? -k : N - k) / N;
            double cosine = 1, sine = 1;
            for (int n = 28; n > 0; n -= 2) {
                cosine = 1 - cosine * angle * angle / (n * (n - 1));
                sine = 1 - sine * angle * angle / (n * (n + 1));
            }
            at[k] = {float(cosine), float(sine * angle)};
        }
    }
};

constexpr int least_prime_of(int n) {
    int prime = 2;
    while (n % prime != 0)
        prime++;
    return prime;
}

// The greatest power of its least prime that divides n.
constexpr int prime_power_of(int n) {
    int power = 1;
    while (n % (power * least_prime_of(n)) == 0)
        power *= least_prime_of(n);
    return power;
}

template <int N> HIFFT_INLINE void dft(value (&x)[N]);

// Bins k and N - k share their products, because their roots are conjugates.
template <int N> HIFFT_INLINE void dft_of_odd_prime(value (&x)[N]) {
    constexpr roots_of_unity<N> roots;
    constexpr int PAIRS = N / 2;
    const value centre = x[0];
    value sums[PAIRS], differences[PAIRS];
    HIFFT_UNROLL
    for (int n = 1; n <= PAIRS; n++) {
        sums[n - 1] = x[n] + x[N - n];
        differences[n - 1] = x[n] - x[N - n];
        x[0] = x[0] + sums[n - 1];
    }
    HIFFT_UNROLL
    for (int k = 1; k <= PAIRS; k++) {
        value cosines = centre, sines = differences[0] * -roots.at[k].im;
        HIFFT_UNROLL
        for (int n = 1; n <= PAIRS; n++) {
            cosines = cosines + sums[n - 1] * roots.at[n * k % N].re;
            if (n > 1)
                sines = sines - differences[n - 1] * roots.at[n * k % N].im;
        }
        x[k] = cosines + times_minus_i(sines);
        x[N - k] = cosines - times_minus_i(sines);
    }
}

// Transforms the columns and then the rows of a table. Coprime sides need no twiddles between the
// two, if the table is filled along its diagonals (Good and Thomas).
template <int ROWS, int COLUMNS, bool COPRIME>
HIFFT_INLINE void dft_as_table(value (&x)[ROWS * COLUMNS]) {
    constexpr int N = ROWS * COLUMNS;
    constexpr roots_of_unity<N> roots;
    value table[ROWS][COLUMNS];
    HIFFT_UNROLL
    for (int j = 0; j < COLUMNS; j++) {
        value column[ROWS];
        HIFFT_UNROLL
        for (int i = 0; i < ROWS; i++)
            column[i] = x[(i * COLUMNS + j * (COPRIME ? ROWS : 1)) % N];
        dft(column);
        HIFFT_UNROLL
        for (int i = 0; i < ROWS; i++)
            table[i][j] = COPRIME || i * j == 0 ? column[i]
                          : 4 * i * j == N      ? times_minus_i(column[i])
                                                : column[i] * roots.at[i * j];
    }
    HIFFT_UNROLL
    for (int i = 0; i < ROWS; i++)
        dft(table[i]);
    HIFFT_UNROLL
    for (int k = 0; k < N; k++)
        x[k] = table[k % ROWS][COPRIME ? k % COLUMNS : k / ROWS];
}

template <int N> HIFFT_INLINE void dft(value (&x)[N]) {
    constexpr int PRIME = least_prime_of(N), POWER = prime_power_of(N);
    if constexpr (N == 2) {
        const value sum = x[0] + x[1];
        x[1] = x[0] - x[1];
        x[0] = sum;
    } else if constexpr (PRIME == N) {
        dft_of_odd_prime(x);
    } else {
        constexpr int ROWS = POWER < N ? POWER : N % 8 == 0 ? 4 : PRIME;
        dft_as_table<ROWS, N / ROWS, (POWER < N)>(x);
    }
}

// Swapping the parts before and after makes a forward transform an inverse one, and costs nothing.
template <bool SWAPS, int N> HIFFT_INLINE void swap_parts_if(value (&x)[N]) {
    HIFFT_UNROLL
    for (int i = 0; SWAPS && i < N; i++)
        x[i] = {x[i].im, x[i].re};
}

} // namespace hifft
