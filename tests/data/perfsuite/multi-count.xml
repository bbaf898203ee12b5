<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<!DOCTYPE multihwpcreport SYSTEM "/opt/dtds/multihwpcreport-0.3.dtd">
<multihwpcreport version="0.1" generator="psprocess">
  <hwpcreport version="0.2" generator="libpshwpc" mode="count" xmlns:perfsuite="http://perfsuite.ncsa.uiuc.edu/">
    <date>Mon Feb  9 10:11:12 2015</date>
    <hostname>kestrel</hostname>
    <domainname>(none)</domainname>
    <pid>300</pid>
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
    <hwpceventdata class="PAPI" version="5.4.0.0" domain="user" multiplexed="no">
      <hwpcevent type="preset" name="PAPI_TOT_CYC" derived="no">2000000</hwpcevent>
      <hwpcevent type="preset" name="PAPI_TOT_INS" derived="no">3000000</hwpcevent>
    </hwpceventdata>
  </hwpcreport>
  <hwpcreport version="0.2" generator="libpshwpc" mode="count" xmlns:perfsuite="http://perfsuite.ncsa.uiuc.edu/">
    <date>Mon Feb  9 10:11:12 2015</date>
    <hostname>kestrel</hostname>
    <domainname>(none)</domainname>
    <pid>300</pid>
    <thread>1</thread>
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
    <hwpceventdata class="PAPI" version="5.4.0.0" domain="user" multiplexed="no">
      <hwpcevent type="preset" name="PAPI_TOT_CYC" derived="no">4000000</hwpcevent>
      <hwpcevent type="preset" name="PAPI_TOT_INS" derived="no">6000000</hwpcevent>
    </hwpceventdata>
  </hwpcreport>
</multihwpcreport>
