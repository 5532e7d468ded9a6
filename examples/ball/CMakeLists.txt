cmake_minimum_required(VERSION 3.20)
project(Ball LANGUAGES CXX)

find_package(Feldspar 0.1 REQUIRED)
add_executable(ball ball.cpp)
target_link_libraries(ball PRIVATE feldspar::recon)
