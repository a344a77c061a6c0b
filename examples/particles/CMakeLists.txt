cmake_minimum_required(VERSION 3.13)
project(particles C)

find_package(MPI REQUIRED)

add_executable(particles src/main.c src/forces.c src/motion.c)
target_link_libraries(particles PRIVATE MPI::MPI_C m)
