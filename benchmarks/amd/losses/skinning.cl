// At risk: work. Each row that is read costs a select for every row and column.
kernel void skinning(global const float4 *bones, global const uint *ids, global const float4 *v, global float4 *out, int n) {
  int id = get_global_id(0);
  float4 rows[6];
  for (int i = 0; i < 6; i++) rows[i] = bones[id * 6 + i];
  for (int i = 0; i < n; i++) {
    int b = ids[i] % 3 * 2;
    float4 p = v[i * 256 + id];
    out[i * 256 + id] = rows[b] * p.x + rows[b + 1] * p.y;
  }
}
