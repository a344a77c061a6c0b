! A piece of a vibrating string, with a halo cell at each end.
module string
  implicit none
  integer, parameter :: cells = 100000
contains
  subroutine accelerate(height, speed)
    real(8), intent(in) :: height(0:cells + 1)
    real(8), intent(inout) :: speed(cells)
    integer :: i
    do i = 1, cells
      speed(i) = speed(i) + (height(i - 1) - 2 * height(i) + height(i + 1)) / (4 + sqrt(1 + height(i)**2))
    end do
  end subroutine accelerate

  subroutine displace(height, speed)
    real(8), intent(inout) :: height(0:cells + 1)
    real(8), intent(in) :: speed(cells)
    height(1:cells) = height(1:cells) + speed
  end subroutine displace
end module string
