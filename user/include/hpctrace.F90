! Timers for hpctrace, in Fortran. Compile this file with the program, which links no library of ours.
! The procedures are those of hpctrace.h. Trailing blanks in a name do not count.
! Define HPCTRACE_DISABLE to leave them empty.
module hpctrace
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  implicit none
  private
  public :: hpctrace_begin, hpctrace_end, hpctrace_push, hpctrace_pop, hpctrace_counter, hpctrace_metadata
  public :: hpctrace_register_thread, hpctrace_name_thread, hpctrace_pause, hpctrace_resume, hpctrace_flush
  public :: hpctrace_set_option, hpctrace_init, hpctrace_finalize

  interface hpctrace_counter
    module procedure count_real64, count_real32, count_int64, count_int32
  end interface

  ! struct hpctrace_api, from hpctrace.h.
  type, bind(c) :: api_table
    type(c_funptr) :: begin, end, pop, counter, metadata, register_thread, name_thread, pause, resume, flush
    type(c_funptr) :: set_option, init, finalize
  end type

  ! More than the tool keeps, so that it can tell when a name is cut.
  integer, parameter :: name_room = 1032

  ! Threads that search at the same time store the same values.
  type(api_table), pointer, volatile :: api => null()
#ifdef HPCTRACE_DISABLE
  logical, parameter :: found_nothing = .true.
#else
  logical, volatile :: found_nothing = .false.
#endif

  abstract interface
    subroutine takes_nothing() bind(c)
    end subroutine
    subroutine takes_text(text) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
    end subroutine
    subroutine takes_text_and_address(text, address) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr), value :: address
    end subroutine
    subroutine takes_text_and_number(text, number) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
      real(c_double), value :: number
    end subroutine
    subroutine takes_two_texts(first, second) bind(c)
      import
      character(kind=c_char), intent(in) :: first(*), second(*)
    end subroutine
    integer(c_int) function answers_two_texts(first, second) bind(c)
      import
      character(kind=c_char), intent(in) :: first(*), second(*)
    end function
    integer(c_int) function answers() bind(c)
      import
    end function
    type(c_ptr) function gives_address() bind(c)
      import
    end function
  end interface

#ifndef HPCTRACE_DISABLE
  interface
    type(c_ptr) function dlopen(path, flags) bind(c)
      import
      type(c_ptr), value :: path
      integer(c_int), value :: flags
    end function
    type(c_funptr) function dlsym(library, symbol) bind(c)
      import
      type(c_ptr), value :: library
      character(kind=c_char), intent(in) :: symbol(*)
    end function
    type(c_ptr) function dlerror() bind(c)
      import
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
    integer(c_long) function getauxval(key) bind(c)
      import
      integer(c_long), value :: key
    end function
    integer(c_long) function write_bytes(descriptor, bytes, count) bind(c, name="write")
      import
      integer(c_int), value :: descriptor
      character(kind=c_char), intent(in) :: bytes(*)
      integer(c_size_t), value :: count
    end function
  end interface
  integer(c_int), parameter :: rtld_lazy = 1, standard_error = 2
  integer(c_long), parameter :: at_secure = 23
#endif

contains

  recursive subroutine hpctrace_begin(name)
    character(*), intent(in) :: name
    if (.not. found_nothing) call begin_region(name)
  end subroutine

  recursive subroutine hpctrace_push(name)
    character(*), intent(in) :: name
    if (.not. found_nothing) call begin_region(name)
  end subroutine

  recursive subroutine hpctrace_end(name)
    character(*), intent(in) :: name
    if (found_nothing) return
    if (has_tool()) call pass_text(api%end, name)
  end subroutine

  recursive subroutine hpctrace_name_thread(name)
    character(*), intent(in) :: name
    if (found_nothing) return
    if (has_tool()) call pass_text(api%name_thread, name)
  end subroutine

  recursive subroutine hpctrace_pop()
    if (found_nothing) return
    if (has_tool()) call pass_nothing(api%pop)
  end subroutine

  recursive subroutine hpctrace_register_thread()
    if (found_nothing) return
    if (has_tool()) call pass_nothing(api%register_thread)
  end subroutine

  recursive subroutine hpctrace_pause()
    if (found_nothing) return
    if (has_tool()) call pass_nothing(api%pause)
  end subroutine

  recursive subroutine hpctrace_resume()
    if (found_nothing) return
    if (has_tool()) call pass_nothing(api%resume)
  end subroutine

  recursive subroutine hpctrace_flush()
    if (found_nothing) return
    if (has_tool()) call pass_nothing(api%flush)
  end subroutine

  recursive subroutine hpctrace_finalize()
    if (found_nothing) return
    if (has_tool()) call pass_nothing(api%finalize)
  end subroutine

  recursive subroutine count_real64(name, value)
    character(*), intent(in) :: name
    real(real64), intent(in) :: value
    if (.not. found_nothing) call sample(name, real(value, c_double))
  end subroutine

  recursive subroutine count_real32(name, value)
    character(*), intent(in) :: name
    real(real32), intent(in) :: value
    if (.not. found_nothing) call sample(name, real(value, c_double))
  end subroutine

  recursive subroutine count_int64(name, value)
    character(*), intent(in) :: name
    integer(int64), intent(in) :: value
    if (.not. found_nothing) call sample(name, real(value, c_double))
  end subroutine

  recursive subroutine count_int32(name, value)
    character(*), intent(in) :: name
    integer(int32), intent(in) :: value
    if (.not. found_nothing) call sample(name, real(value, c_double))
  end subroutine

  recursive subroutine hpctrace_metadata(key, value)
    character(*), intent(in) :: key, value
    procedure(takes_two_texts), pointer :: tool
    if (.not. has_tool()) return
    call c_f_procpointer(api%metadata, tool)
    call tool(trim(key)//c_null_char, trim(value)//c_null_char)
  end subroutine

  subroutine hpctrace_set_option(option, value, taken)
    character(*), intent(in) :: option, value
    logical, intent(out), optional :: taken
    procedure(answers_two_texts), pointer :: tool
    integer(c_int) :: answer
    answer = 0
    if (has_tool()) then
      call c_f_procpointer(api%set_option, tool)
      answer = tool(trim(option)//c_null_char, trim(value)//c_null_char)
    end if
    if (present(taken)) taken = answer /= 0
  end subroutine

  subroutine hpctrace_init(recording)
    logical, intent(out), optional :: recording
    procedure(answers), pointer :: tool
    integer(c_int) :: answer
    answer = 0
    if (has_tool()) then
      call c_f_procpointer(api%init, tool)
      answer = tool()
    end if
    if (present(recording)) recording = answer /= 0
  end subroutine

  recursive subroutine begin_region(name)
    character(*), intent(in) :: name
    procedure(takes_text_and_address), pointer :: tool
    character(name_room, c_char) :: terminated
    if (.not. has_tool()) return
    call c_f_procpointer(api%begin, tool)
    call terminate(name, terminated)
    call tool(terminated, c_null_ptr)
  end subroutine

  recursive subroutine sample(name, value)
    character(*), intent(in) :: name
    real(c_double), value :: value
    procedure(takes_text_and_number), pointer :: tool
    character(name_room, c_char) :: terminated
    if (.not. has_tool()) return
    call c_f_procpointer(api%counter, tool)
    call terminate(name, terminated)
    call tool(terminated, value)
  end subroutine

  recursive subroutine pass_text(address, text)
    type(c_funptr), value :: address
    character(*), intent(in) :: text
    procedure(takes_text), pointer :: tool
    character(name_room, c_char) :: terminated
    call c_f_procpointer(address, tool)
    call terminate(text, terminated)
    call tool(terminated)
  end subroutine

  ! Concatenation would allocate.
  pure subroutine terminate(text, terminated)
    character(*), intent(in) :: text
    character(name_room, c_char), intent(out) :: terminated
    integer :: length
    length = min(len_trim(text), name_room - 1)
    terminated(:length) = text(:length)
    terminated(length + 1:length + 1) = c_null_char
  end subroutine

  recursive subroutine pass_nothing(address)
    type(c_funptr), value :: address
    procedure(takes_nothing), pointer :: tool
    call c_f_procpointer(address, tool)
    call tool()
  end subroutine

  recursive logical function has_tool()
    has_tool = .false.
#ifndef HPCTRACE_DISABLE
    if (found_nothing) return
    if (.not. associated(api)) call search()
    has_tool = associated(api)
#endif
  end function

#ifndef HPCTRACE_DISABLE
  recursive subroutine search()
    character(:), allocatable :: report
    character(4096) :: library, folders
    integer :: first, last
    integer(c_long) :: written
    report = ''
    call take_api_from(dlopen(c_null_ptr, rtld_lazy))
    ! A set-user-ID program must not load what its caller names.
    if (getauxval(at_secure) == 0) then
      call get_environment_variable('HPCTRACE_LIBRARY', library)
      call get_environment_variable('HPCTRACE_PATH', folders)
      if (library /= '') call try_path(trim(library), report)
      first = 1
      do while (first <= len_trim(folders))
        last = first + index(trim(folders(first:))//':', ':') - 2
        if (last >= first) call try_path(folders(first:last)//'/libhpctrace.so', report)
        if (last >= first) call try_path(folders(first:last)//'/lib/libhpctrace.so', report)
        first = last + 2
      end do
    end if
    if (associated(api) .or. found_nothing) return
    found_nothing = .true.
    if (len(report) == 0) return
    ! Not a write statement: the program may be inside one.
    report = 'hpctrace: the program runs untraced. Correct HPCTRACE_LIBRARY or HPCTRACE_PATH, which led to:' &
             //report//c_new_line
    written = write_bytes(standard_error, report, len(report, c_size_t))
  end subroutine

  ! Adds the reason for a failure to the report.
  recursive subroutine try_path(path, report)
    character(*), intent(in) :: path
    character(:), allocatable, intent(inout) :: report
    character(kind=c_char), target :: letters(len(path) + 1)
    character(kind=c_char), pointer :: reason(:)
    type(c_ptr) :: address
    if (associated(api)) return
    letters = transfer(path//c_null_char, letters)
    call take_api_from(dlopen(c_loc(letters), rtld_lazy))
    address = dlerror()
    if (.not. c_associated(address)) return
    call c_f_pointer(address, reason, [strlen(address)])
    report = report//c_new_line//'  '//transfer(reason, repeat(' ', size(reason)))
  end subroutine

  recursive subroutine take_api_from(library)
    type(c_ptr), value :: library
    type(c_funptr) :: symbol
    type(c_ptr) :: table
    procedure(gives_address), pointer :: open_api
    if (.not. c_associated(library)) return
    symbol = dlsym(library, 'hpctrace_open_api'//c_null_char)
    if (.not. c_associated(symbol)) return
    call c_f_procpointer(symbol, open_api)
    table = open_api()
    if (c_associated(table)) call c_f_pointer(table, api)
  end subroutine
#endif

end module
