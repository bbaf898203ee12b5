! // clang-format off
! The results and subroutines of libpshwpc, in fixed or free form.
      integer PS_SUCCESS, PS_ERROR_ARGUMENT, PS_ERROR_NOT_STARTED
      integer PS_ERROR_SETUP, PS_ERROR_WRITE, PS_ERROR_SYSTEM
      integer PS_ERROR_UNDER_PSRUN
      parameter (PS_SUCCESS = 0, PS_ERROR_ARGUMENT = 1)
      parameter (PS_ERROR_NOT_STARTED = 2, PS_ERROR_SETUP = 3)
      parameter (PS_ERROR_WRITE = 4, PS_ERROR_SYSTEM = 5)
      parameter (PS_ERROR_UNDER_PSRUN = 6)
      external PSF_hwpc_init, PSF_hwpc_shutdown, PSF_hwpc_start
      external PSF_hwpc_suspend, PSF_hwpc_reset, PSF_hwpc_stop
      external PSF_hwpc_xml_write, PSF_hwpc_numevents, PSF_hwpc_read
      external PSF_perror
