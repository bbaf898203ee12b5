<?xml version="1.0" encoding="UTF-8"?>
<!-- Samples every 10 ms of CPU time, with no need of perf events. -->
<ps_hwpc_profile class="itimer">
  <ps_hwpc_event name="ITIMER_PROF" threshold="10000"/>
</ps_hwpc_profile>
