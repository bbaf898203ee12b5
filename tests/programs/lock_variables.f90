! Locks in a module's array and derived type, for their names alone.
module grid
  integer :: guards(0:7) = 1
  type cell
    real(8) :: mass = 1
    integer :: guard = 1
  end type
  type(cell) :: cells(4)
end module

use grid
print *, guards, cells
end
