<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<!DOCTYPE multihwpcprofilereport SYSTEM "/opt/dtds/multihwpcprofilereport-0.3.dtd">
<multihwpcprofilereport version="0.4" generator="psprocess">
  <hwpcprofilereport version="0.1" generator="psprocess" xmlns:perfsuite="http://perfsuite.ncsa.uiuc.edu/">
    <date>Tue Feb 10 08:00:00 2015</date>
    <hostname>login</hostname>
    <domainname>null</domainname>
    <username>bob</username>
    <executioninfo>
      <date>Mon Feb  9 10:11:12 2015</date>
      <hostname>kestrel</hostname>
      <domainname>(none)</domainname>
      <pid>301</pid>
      <thread>0</thread>
      <username>ada</username>
      <command>heat</command>
      <wallclock units="ticks">7500000000</wallclock>
      <cputime units="seconds"><usertime>0.002900</usertime><systemtime>0.000040</systemtime></cputime>
      <machineinfo>
        <cpucount>4</cpucount>
        <cpuinfo>
          <vendor>AMD</vendor>
          <brand>Example Processor</brand>
          <revision>3</revision>
          <clockspeed units="MHz">2500.000</clockspeed>
        </cpuinfo>
        <memoryinfo units="MB">8000.00</memoryinfo>
        <syspagesize units="KB">4</syspagesize>
      </machineinfo>
    </executioninfo>
    <hwpcprofile mapper="binutils">
      <hwpcevent class="PAPI" version="5.4.0.0" type="preset" name="PAPI_TOT_CYC" domain="user"/>
      <period>1000000</period>
      <totalsamples>73</totalsamples>
      <module name="/opt/heat/heat">
        <file name="/src/heat/step.f90">
          <function name="step_"><line lineno="18">50</line><line lineno="22">20</line></function>
        </file>
      </module>
      <module name="/lib/libm-2.12.so">
        <file name="??"><function name="??"><line lineno="0">3</line></function></file>
      </module>
    </hwpcprofile>
  </hwpcprofilereport>
  <hwpcprofilereport version="0.1" generator="psprocess" xmlns:perfsuite="http://perfsuite.ncsa.uiuc.edu/">
    <date>Tue Feb 10 08:00:00 2015</date>
    <hostname>login</hostname>
    <domainname>null</domainname>
    <username>bob</username>
    <executioninfo>
      <date>Mon Feb  9 10:11:12 2015</date>
      <hostname>kestrel</hostname>
      <domainname>(none)</domainname>
      <pid>302</pid>
      <thread>0</thread>
      <username>ada</username>
      <command>heat</command>
      <wallclock units="ticks">7500000000</wallclock>
      <cputime units="seconds"><usertime>0.002900</usertime><systemtime>0.000040</systemtime></cputime>
      <machineinfo>
        <cpucount>4</cpucount>
        <cpuinfo>
          <vendor>AMD</vendor>
          <brand>Example Processor</brand>
          <revision>3</revision>
          <clockspeed units="MHz">2500.000</clockspeed>
        </cpuinfo>
        <memoryinfo units="MB">8000.00</memoryinfo>
        <syspagesize units="KB">4</syspagesize>
      </machineinfo>
    </executioninfo>
    <hwpcprofile mapper="binutils">
      <hwpcevent class="PAPI" version="5.4.0.0" type="preset" name="PAPI_TOT_CYC" domain="user"/>
      <period>1000000</period>
      <totalsamples>74</totalsamples>
      <module name="/opt/heat/heat">
        <file name="/src/heat/step.f90">
          <function name="step_"><line lineno="18">40</line><line lineno="22">30</line></function>
        </file>
      </module>
      <module name="/lib/libm-2.12.so">
        <file name="??"><function name="??"><line lineno="0">4</line></function></file>
      </module>
    </hwpcprofile>
  </hwpcprofilereport>
</multihwpcprofilereport>
