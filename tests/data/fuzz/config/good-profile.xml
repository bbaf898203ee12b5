<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="papi" domain="user">
  <ps_hwpc_event type="preset" name="PAPI_TOT_CYC" threshold="1,000,000"/>
  <ps_hwpc_event name="page-faults" threshold="1" domain="User"/>
</ps_hwpc_profile>
