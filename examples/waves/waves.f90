! Waves on a ring of string, a piece to each MPI rank.
program waves
  use mpi
  use string
  implicit none
  real(8), save :: height(0:cells + 1), speed(cells)
  integer :: rank, ranks, error, i, step

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  do i = 0, cells + 1
    height(i) = sin(0.001d0 * (i + rank * cells))
  end do
  speed = 0

  do step = 1, 2500
    call swap(cells, 0, 1)
    call swap(1, cells + 1, -1)
    call accelerate(height, speed)
    call displace(height, speed)
  end do
  if (rank == 0) print '(a, f8.4)', 'the highest point is at', maxval(height)
  call MPI_Finalize(error)
contains
  subroutine swap(sent, received, direction)
    integer, intent(in) :: sent, received, direction
    call MPI_Sendrecv(height(sent), 1, MPI_DOUBLE_PRECISION, modulo(rank + direction, ranks), 0, &
                      height(received), 1, MPI_DOUBLE_PRECISION, modulo(rank - direction, ranks), 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end subroutine swap
end program waves
