C     Measures a region, in fixed form.
      PROGRAM REGIONS
      INCLUDE 'fperfsuite.h'
      CALL PSF_HWPC_START(IERR)
      CALL PSF_HWPC_XML_WRITE('fixed.xml', IERR)
      IF (IERR .NE. PS_SUCCESS) STOP 1
      END
