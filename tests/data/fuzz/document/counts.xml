<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="1.0" generator="psrun 0.1.0" mode="count" ps:format="1">
<date>Tue Mar  3 09:15:42 2026</date>
<hostname>node1</hostname>
<pid>4711</pid>
<thread>0</thread>
<username>user</username>
<command>solver</command>
<wallclock units="ticks">4000000000</wallclock>
<cputime units="seconds">
<usertime>2.000000</usertime>
<systemtime>0.000000</systemtime>
</cputime>
<machineinfo>
<cpucount>8</cpucount>
<cpuinfo>
<vendor>Example</vendor>
<brand>Example CPU</brand>
<revision>1</revision>
<clockspeed units="MHz">2000</clockspeed>
<cacheinfo>
<levels>2</levels>
<cache type="data" level="1">
<size units="KB">32</size>
<linesize units="B">64</linesize>
<associativity type="set">8</associativity>
</cache>
<cache type="unified" level="2">
<size units="KB">1024</size>
<linesize units="B">64</linesize>
<associativity type="set">8</associativity>
</cache>
</cacheinfo>
</cpuinfo>
<memoryinfo units="MB">16000.00</memoryinfo>
<syspagesize units="KB">4</syspagesize>
</machineinfo>
<ps:run job="job-1" start="1772529340" target="command" ending="exited" status="0">
<ps:arg value="./solver"/>
</ps:run>
<ps:tasks/>
<hwpceventdata class="PAPI" version="7.0.0.0" domain="user" multiplexed="no">
<hwpcevent type="preset" name="PAPI_TOT_CYC" derived="no">5</hwpcevent>
<hwpcevent type="native" name="x" derived="no" ps:share="0">0</hwpcevent>
</hwpceventdata>
</hwpcreport>
