#define BINS 16
#define CELL 16

// A histogram of gradient directions for each cell of an image, weighted by their strength.
// Pixel (x, y) of every cell lies in one plane, so that neighbouring threads read neighbours.
extern "C" __global__ void __launch_bounds__(256)
orientations(int cells, const unsigned char *pixels, int *out)
{
    int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells)
        return;

    int bins[BINS] = {0};
    for (int y = 0; y < CELL - 1; y++) {
        const unsigned char *row = pixels + y * CELL * cells + cell;
        int here = row[0];
        for (int x = 0; x < CELL - 1; x++) {
            int right = row[(x + 1) * cells];
            int dx = right - here, dy = row[(CELL + x) * cells] - here;
            int across = abs(dx), down = abs(dy);
            int slope = (across < 2 * down) + (across < down) + (2 * across < down);
            bins[8 * (dy < 0) + 4 * (dx < 0) + slope] += across + down;
            here = right;
        }
    }

    for (int bin = 0; bin < BINS; bin++)
        out[bin * cells + cell] = bins[bin];
}
