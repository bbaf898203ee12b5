<?xml version="1.0" encoding="UTF-8"?>
<!-- Counts nothing: the document holds only the times and the machine. -->
<ps_hwpc_eventlist class="PAPI"/>
