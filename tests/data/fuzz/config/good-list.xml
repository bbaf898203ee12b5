<ps_hwpc_eventlist class="PAPI"><!-- two events -->
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/><ps_hwpc_event name=" cycles "/>
</ps_hwpc_eventlist>
