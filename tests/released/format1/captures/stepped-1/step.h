#define BASE 100
int step_of(int n);
