<!DOCTYPE ps_hwpc_profile SYSTEM "none.dtd" [<!ENTITY n "1e6"><!ENTITY % p "x"><!ENTITY x SYSTEM "x">
<!ENTITY event "<ps_hwpc_event name='cycles' threshold='&n;'/>">
<!ATTLIST ps_hwpc_event domain CDATA "all">]>
<ps_hwpc_profile>&event;&event;<![CDATA[ ]]></ps_hwpc_profile>
