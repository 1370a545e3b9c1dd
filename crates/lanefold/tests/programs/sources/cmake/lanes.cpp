#include <cstdio>

extern "C" int lanes_of_warp();

int main() { std::printf("%d\n", lanes_of_warp()); }
