// Boundaries and exact nearest distances. gpu.py launches four kernels, each with one thread per item:
//
//   list_run_ends   a voxel: does it start or end a run?
//   list_boundary   a voxel: is it on a boundary?
//   bound_tiles     a tile of boundary voxels: which box holds them?
//   nearest         a boundary voxel: how far is the other mask's boundary?
//
// A position is an index into a flattened array. `shape` has three lengths, in the array's order (z, y, x).
// `width` is the number of bytes in a label. Every integer argument is 64 bits wide.
//
// No thread waits for another, so the tests can also compile this file for the CPU and call the
// threads in turn.

typedef long long i64;
typedef unsigned long long u64;
typedef unsigned char u8;

// Declares `item`, this thread's number, and ends the last block's spare threads.
#define THREAD(count) i64 item = (i64)blockIdx.x * blockDim.x + threadIdx.x; if (item >= count) return

// A key is label << 32 | position, so that sorted keys group by label and then run through the image.
#define POSITION(key) ((key) & 0xffffffffLL)
#define LABEL(key) ((key) >> 32)

struct Voxel { int z, y, x; };

// Positions fit 32 bits, in which a GPU divides much faster than in 64.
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

// Adds a voxel's key to a list, in any order. `counter` also counts those for which there is no room.
__device__ static void list_key(i64 label, i64 position, i64* keys, i64 room, u64* counter) {
    i64 place = atomicAdd(counter, 1ULL);
    if (place < room) keys[place] = label << 32 | position;
}

// Lists the first and the last voxel of each run along a row. A run of one voxel is listed twice.
extern "C" __global__ void list_run_ends(
    i64 count, const u8* labels, i64 width, i64* keys, i64 room, u64* counter, i64 row_length
) {
    THREAD(count);
    i64 label = label_at(labels, width, item);
    if (!label) return;
    i64 column = (unsigned)item % (unsigned)row_length;
    bool is_first = column == 0 || label_at(labels, width, item - 1) != label;
    bool is_last = column == row_length - 1 || label_at(labels, width, item + 1) != label;
    if (is_first) list_key(label, item, keys, room, counter);
    if (is_last) list_key(label, item, keys, room, counter);
}

// Lists and marks the labelled voxels with a face neighbour that has another label or lies outside the array.
// `axes` has a bit for each axis along which neighbours count.
extern "C" __global__ void list_boundary(
    i64 count, const u8* labels, i64 width, i64* keys, i64 room, u64* counter, const i64* shape, i64 axes, u8* marks
) {
    THREAD(count);
    i64 label = label_at(labels, width, item);
    if (!label) return;
    Voxel voxel = voxel_at(item, shape);
    i64 index[3] = {voxel.z, voxel.y, voxel.x}, strides[3] = {shape[1] * shape[2], shape[2], 1};
    bool is_boundary = false;
    for (int axis = 0; axis < 3; axis++) {
        if (!(axes >> axis & 1)) continue;
        is_boundary |= index[axis] == 0 || label_at(labels, width, item - strides[axis]) != label;
        is_boundary |= index[axis] == shape[axis] - 1 || label_at(labels, width, item + strides[axis]) != label;
    }
    if (!is_boundary) return;
    marks[item] = 1;
    list_key(label, item, keys, room, counter);
}

// Writes each tile's bounding box, as three lowest and three highest indices. A tile is `tile` consecutive
// keys, which mostly lie close together. One that spans two labels only gets a looser box.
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

// Bisects sorted keys for the first that is not below `key`. Returns `count` if there is none.
__device__ static i64 first_at_least(const i64* keys, i64 count, i64 key) {
    i64 low = 0;
    while (low < count) {
        i64 middle = (low + count) / 2;
        if (keys[middle] < key) low = middle + 1; else count = middle;
    }
    return low;
}

// The squared length of an index offset. `steps` is the 3 x 3 matrix that turns it into millimetres.
__device__ static double squared_mm(const double* steps, int z, int y, int x) {
    double total = 0;
    for (int row = 0; row < 3; row++) {
        double part = steps[3 * row] * z + steps[3 * row + 1] * y + steps[3 * row + 2] * x;
        total += part * part;
    }
    return total;
}

// A lower bound on the squared distance to any voxel of a box. `floors` is a spacing under which no offset
// is longer than it really is, even on a sheared grid.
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

// Writes the distance in mm from each source to the nearest target of the same label. Both are sorted keys.
// Where the label has no target, the distance means nothing, and the host drops it.
extern "C" __global__ void nearest(
    i64 count, const i64* sources, const i64* targets, i64 target_count,
    const u8* target_labels, i64 width, const u8* is_boundary, const i64* shape,
    const int* offsets, const double* lengths, i64 offset_count,
    const int* boxes, i64 tile, const double* steps, const double* floors, double* distances
) {
    THREAD(count);
    i64 label = LABEL(sources[item]);
    Voxel from = voxel_at(POSITION(sources[item]), shape);

    // Most sources have a target close by. The offsets come in order of length, so the first hit is nearest.
    for (i64 probe = 0; probe < offset_count; probe++) {
        int z = from.z + offsets[3 * probe], y = from.y + offsets[3 * probe + 1], x = from.x + offsets[3 * probe + 2];
        if (z < 0 || y < 0 || x < 0 || z >= shape[0] || y >= shape[1] || x >= shape[2]) continue;
        i64 position = (z * shape[1] + y) * shape[2] + x;
        if (is_boundary[position] && label_at(target_labels, width, position) == label) {
            distances[item] = lengths[probe];
            return;
        }
    }

    // Otherwise search all the label's targets: the keys from `low` to before `high`, in `tiles` tiles.
    i64 low = first_at_least(targets, target_count, label << 32);
    i64 high = first_at_least(targets, target_count, label << 32 | 0xffffffffLL);
    i64 first = low / tile, tiles = low < high ? (high - 1) / tile + 1 - first : 0, start = 0;
    double best = 1e300, promise = 1e300;

    // Start at the tile whose box is nearest. A good first distance rules out most of the others.
    for (i64 turn = 0; turn < tiles; turn++) {
        double bound = squared_floor_mm(boxes + 6 * (first + turn), floors, from);
        if (bound < promise) { promise = bound; start = turn; }
    }

    // Go round all tiles from there, and open only those that could hold a nearer target.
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
