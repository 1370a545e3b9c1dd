// The host's side of the benchmark programs, which speed.py drives.
//
// Each line of the file `launches` has a kernel, its grid, its block, its shared bytes, and its arguments:
// `value BITS`, or `input N` or `output N` for the buffer that starts as the file `N.start`. For each line of
// standard input, all the launches are run and their seconds printed. Outputs are then saved as `N.end`.

#pragma once

#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#define KERNEL(name) {#name, reinterpret_cast<const void *>(name)}

struct Buffer {
    std::string start;
    void *address = nullptr;
    bool is_output = false;
};

struct Launch {
    const void *kernel;
    dim3 grid, block;
    size_t shared;
    // A shorter argument is the start of its word.
    std::vector<uint64_t> arguments;
};

inline void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::cerr << cudaGetErrorString(status) << '\n';
    exit(1);
}

inline void reset(const Buffer &buffer) {
    check(cudaMemcpy(buffer.address, buffer.start.data(), buffer.start.size(), cudaMemcpyHostToDevice));
}

inline Buffer load(uint64_t number, bool is_output) {
    std::stringstream contents;
    contents << std::ifstream(std::to_string(number) + ".start").rdbuf();
    Buffer buffer{contents.str(), nullptr, is_output};
    check(cudaMalloc(&buffer.address, buffer.start.size()));
    reset(buffer);
    return buffer;
}

inline void save(uint64_t number, const Buffer &buffer) {
    std::string contents(buffer.start.size(), 0);
    check(cudaMemcpy(contents.data(), buffer.address, contents.size(), cudaMemcpyDeviceToHost));
    std::ofstream(std::to_string(number) + ".end") << contents;
}

inline double seconds_of(std::vector<Launch> &launches) {
    auto begin = std::chrono::steady_clock::now();
    for (Launch &launch : launches) {
        std::vector<void *> arguments;
        for (uint64_t &argument : launch.arguments) arguments.push_back(&argument);
        check(cudaLaunchKernel(launch.kernel, launch.grid, launch.block, arguments.data(), launch.shared, 0));
    }
    check(cudaDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
}

inline void serve(const std::map<std::string, const void *> &kernels) {
    std::map<uint64_t, Buffer> buffers;
    std::vector<Launch> launches;
    std::ifstream plan("launches");
    for (std::string line, word; getline(plan, line);) {
        std::istringstream words(line);
        Launch &launch = launches.emplace_back();
        words >> word;
        launch.kernel = kernels.at(word);
        for (dim3 *size : {&launch.grid, &launch.block}) words >> size->x >> size->y >> size->z;
        words >> launch.shared;
        for (uint64_t number; words >> word >> number;) {
            if (word != "value" && !buffers.count(number)) buffers[number] = load(number, word == "output");
            launch.arguments.push_back(word == "value" ? number : uint64_t(buffers[number].address));
        }
    }
    for (std::string line; getline(std::cin, line);) {
        for (auto &[number, buffer] : buffers)
            if (buffer.is_output) reset(buffer);
        std::cout << seconds_of(launches) << std::endl;
    }
    for (auto &[number, buffer] : buffers)
        if (buffer.is_output) save(number, buffer);
}
