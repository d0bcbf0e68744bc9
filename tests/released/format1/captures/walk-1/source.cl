typedef struct Node { __global const struct Node* next; long value; } Node;
__kernel void walk(__global const Node* node, __global long* total) {
  for (; node; node = node->next) *total += node->value;
}
