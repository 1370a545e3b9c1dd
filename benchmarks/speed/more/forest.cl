typedef struct {
    int feature;
    float threshold;
    int left, right;
} Node;

__kernel void forest(int trees, int nodes_per_tree, int features, __global const Node *nodes,
                     __global const float *samples, __global float *scores)
{
    int sample = get_global_id(0);
    float score = 0.0f;
    for (int tree = 0; tree < trees; tree++) {
        __global const Node *root = nodes + tree * nodes_per_tree;
        Node node = root[0];
        while (node.feature >= 0)
            node = root[samples[sample * features + node.feature] < node.threshold ? node.left : node.right];
        score += node.threshold;
    }
    scores[sample] = score;
}
