<?xml version="1.0" encoding="UTF-8"?>
<!-- Counts what the stock metrics need. Events that a machine lacks are left out. -->
<ps_hwpc_eventlist class="PAPI">
  <ps_hwpc_event type="preset" name="PAPI_TOT_CYC"/>
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_TOT_IIS"/>
  <ps_hwpc_event type="preset" name="PAPI_FP_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_FP_OPS"/>
  <ps_hwpc_event type="preset" name="PAPI_LST_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_STL_ICY"/>
  <ps_hwpc_event type="preset" name="PAPI_RES_STL"/>
  <ps_hwpc_event type="preset" name="PAPI_MEM_SCY"/>
  <ps_hwpc_event type="preset" name="PAPI_BR_MSP"/>
  <ps_hwpc_event type="preset" name="PAPI_BR_PRC"/>
  <ps_hwpc_event type="preset" name="PAPI_L1_DCM"/>
  <ps_hwpc_event type="preset" name="PAPI_L2_DCM"/>
  <ps_hwpc_event type="preset" name="PAPI_L1_TCM"/>
  <ps_hwpc_event type="preset" name="PAPI_L1_TCA"/>
  <ps_hwpc_event type="preset" name="PAPI_L2_TCM"/>
  <ps_hwpc_event type="preset" name="PAPI_L2_TCA"/>
  <ps_hwpc_event type="preset" name="PAPI_L3_TCM"/>
  <ps_hwpc_event type="preset" name="PAPI_L3_TCA"/>
</ps_hwpc_eventlist>
