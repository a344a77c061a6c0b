<?xml version="1.0" encoding="UTF-8"?>
<feature id="heatline.feature" label="Heatline" version="@VERSION@" provider-name="heatline">
  <description>Profile on the cluster, see it in your editor.</description>
  <license>MIT OR Apache-2.0</license>
  <plugin id="heatline.eclipse" version="@VERSION@" unpack="false"/>
</feature>
