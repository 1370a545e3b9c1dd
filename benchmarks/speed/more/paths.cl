__kernel void relax(uint count, uint via, __global uint *distance, __global uint *turn)
{
    uint to = get_global_id(0), from = get_global_id(1);
    uint detour = distance[from * count + via] + distance[via * count + to];
    if (detour < distance[from * count + to]) {
        distance[from * count + to] = detour;
        turn[from * count + to] = via;
    }
}
