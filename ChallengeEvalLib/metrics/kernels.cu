// Boundaries and exact nearest distances, one thread per item.
//
// No thread waits for another, so the tests can also compile this file for the CPU and call the
// threads in turn. Every integer argument is 64 bits wide.

typedef long long i64;
typedef unsigned char u8;

#define THREAD(count) i64 item = (i64)blockIdx.x * blockDim.x + threadIdx.x; if (item >= count) return

// A key is label << 32 | position, so that sorted keys group by label and then run through the image.
#define POSITION(key) ((key) & 0xffffffffLL)
#define LABEL(key) ((key) >> 32)

enum { BOUNDARY = 1, STARTS_RUN = 2, ENDS_RUN = 4, INSIDE_OTHER = 8 };

struct Voxel { int z, y, x; };

__device__ static Voxel voxel_at(i64 position, const i64* shape) {
    unsigned row = (unsigned)position / (unsigned)shape[2], slice = row / (unsigned)shape[1];
    Voxel voxel = {(int)slice, (int)(row - slice * shape[1]), (int)(position - row * shape[2])};
    return voxel;
}

__device__ static i64 label_at(const u8* labels, i64 width, i64 position) {
    if (width == 1) return labels[position];
    if (width == 2) return ((const unsigned short*)labels)[position];
    return ((const unsigned*)labels)[position];
}

// `axes` has a bit for each axis along which neighbours count. Runs lie along the last of them.
extern "C" __global__ void classify(
    i64 count, const u8* own, const u8* other, i64 width, const i64* shape, i64 axes, u8* flags
) {
    THREAD(count);
    i64 label = label_at(own, width, item);
    int found = 0;
    if (label) {
        Voxel voxel = voxel_at(item, shape);
        i64 index[3] = {voxel.z, voxel.y, voxel.x}, strides[3] = {shape[1] * shape[2], shape[2], 1};
        int run = 0;
        for (int axis = 0; axis < 3; axis++) {
            if (!(axes >> axis & 1)) continue;
            bool starts = index[axis] == 0 || label_at(own, width, item - strides[axis]) != label;
            bool ends = index[axis] == shape[axis] - 1 || label_at(own, width, item + strides[axis]) != label;
            run = (starts ? STARTS_RUN : 0) | (ends ? ENDS_RUN : 0);
            if (run) found = BOUNDARY;
        }
        if (found) found |= run | (label_at(other, width, item) == label ? INSIDE_OTHER : 0);
    }
    flags[item] = (u8)found;
}

// Each tile is `tile` consecutive keys. It gets their bounding box, as three lows and three highs.
extern "C" __global__ void bound_tiles(
    i64 count, const i64* keys, i64 key_count, i64 tile, const i64* shape, int* boxes
) {
    THREAD(count);
    int box[6] = {1 << 30, 1 << 30, 1 << 30, 0, 0, 0};
    for (i64 at = item * tile; at < (item + 1) * tile && at < key_count; at++) {
        Voxel voxel = voxel_at(POSITION(keys[at]), shape);
        int index[3] = {voxel.z, voxel.y, voxel.x};
        for (int axis = 0; axis < 3; axis++) {
            if (index[axis] < box[axis]) box[axis] = index[axis];
            if (index[axis] > box[axis + 3]) box[axis + 3] = index[axis];
        }
    }
    for (int side = 0; side < 6; side++) boxes[6 * item + side] = box[side];
}

__device__ static i64 first_at_least(const i64* keys, i64 count, i64 key) {
    i64 low = 0;
    while (low < count) {
        i64 middle = (low + count) / 2;
        if (keys[middle] < key) low = middle + 1; else count = middle;
    }
    return low;
}

__device__ static double squared_mm(const double* steps, int z, int y, int x) {
    double total = 0;
    for (int row = 0; row < 3; row++) {
        double part = steps[3 * row] * z + steps[3 * row + 1] * y + steps[3 * row + 2] * x;
        total += part * part;
    }
    return total;
}

// No voxel of the box is nearer. `floors` holds what a step along each axis adds at the least.
__device__ static double squared_floor_mm(const int* box, const double* floors, Voxel from) {
    int index[3] = {from.z, from.y, from.x};
    double total = 0;
    for (int axis = 0; axis < 3; axis++) {
        int below = box[axis] - index[axis], above = index[axis] - box[axis + 3];
        double gap = floors[axis] * (below > 0 ? below : above > 0 ? above : 0);
        total += gap * gap;
    }
    return total;
}

// Probes the offsets, which come in order of length. Failing that, it searches the label's targets,
// the most promising tile first, and passes over each tile that cannot hold a nearer one.
extern "C" __global__ void nearest(
    i64 count, const i64* sources, const i64* targets, i64 target_count,
    const u8* target_labels, i64 width, const u8* target_flags, const i64* shape,
    const int* offsets, const double* lengths, i64 offset_count,
    const int* boxes, i64 tile, const double* steps, const double* floors, double* distances
) {
    THREAD(count);
    i64 label = LABEL(sources[item]);
    Voxel from = voxel_at(POSITION(sources[item]), shape);
    for (i64 probe = 0; probe < offset_count; probe++) {
        int z = from.z + offsets[3 * probe], y = from.y + offsets[3 * probe + 1], x = from.x + offsets[3 * probe + 2];
        if (z < 0 || y < 0 || x < 0 || z >= shape[0] || y >= shape[1] || x >= shape[2]) continue;
        i64 position = (z * shape[1] + y) * shape[2] + x;
        if (target_flags[position] && label_at(target_labels, width, position) == label) {
            distances[item] = lengths[probe];
            return;
        }
    }
    i64 low = first_at_least(targets, target_count, label << 32);
    i64 high = first_at_least(targets, target_count, label << 32 | 0xffffffffLL);
    i64 first = low / tile, tiles = low < high ? (high - 1) / tile + 1 - first : 0, start = 0;
    double best = 1e300, promise = 1e300;
    for (i64 turn = 0; turn < tiles; turn++) {
        double bound = squared_floor_mm(boxes + 6 * (first + turn), floors, from);
        if (bound < promise) { promise = bound; start = turn; }
    }
    for (i64 turn = 0; turn < tiles; turn++) {
        i64 visited = first + (start + turn < tiles ? start + turn : start + turn - tiles);
        if (squared_floor_mm(boxes + 6 * visited, floors, from) >= best) continue;
        for (i64 at = visited * tile > low ? visited * tile : low; at < (visited + 1) * tile && at < high; at++) {
            Voxel to = voxel_at(POSITION(targets[at]), shape);
            double squared = squared_mm(steps, to.z - from.z, to.y - from.y, to.x - from.x);
            if (squared < best) best = squared;
        }
    }
    distances[item] = sqrt(best);
}
