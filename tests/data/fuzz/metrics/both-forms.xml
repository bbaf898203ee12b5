<psmetrics>
<metric><name>a</name><description>A</description><divide><times><cn>2</cn><ci>X</ci></times><abs><minus><cn>1</cn></minus></abs></divide></metric>
<metric><name>a</name><definition><apply><plus/><ci>MHZ</ci><apply><minus/><cn>1e6</cn><cn>-1</cn></apply></apply></definition></metric>
</psmetrics>
